#!/bin/sh
# An external command found on PATH, with redirections and a variable of its own.
# size: 100
: >collected
i=0
while [ $((i += 1)) -le "$N" ]; do
    ROUND=$i printenv ROUND >>collected 2>/dev/null </dev/null
done
cksum <collected
