#!/bin/sh
# Filling in templates, and reading them back.
# size: 8000
total=0 i=0
while [ $((i += 1)) -le "$N" ]; do
    {
        read -r _ host
        read -r _ port
    } <<END
host node$i.example.org
port $((8000 + i % 100))
END
    total=$((total + port))
done
echo "$host $total"
