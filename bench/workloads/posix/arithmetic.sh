#!/bin/sh
# A random number generator and a checksum.
# size: 50000
seed=1 a=1 b=0 i=0
while [ $((i += 1)) -le "$N" ]; do
    seed=$(((seed * 1103515245 + 12345) % 2147483648))
    byte=$((seed >> 16 & 255))
    a=$(((a + byte) % 65521))
    b=$((byte > 127 ? (b + a) % 65521 : b ^ a))
done
echo "$seed $a $b"
