#!/bin/sh
# Capturing an external command's output.
# size: 100
i=0
while [ $((i += 1)) -le "$N" ]; do
    target=$(readlink -m "/no/such/../file$i")
done
echo "$target"
