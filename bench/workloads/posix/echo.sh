#!/bin/sh
# Many short lines into a file.
# size: 50000
i=0
while [ $((i += 1)) -le "$N" ]; do
    echo "line $i of" "$N"
done >lines.txt
cksum <lines.txt
