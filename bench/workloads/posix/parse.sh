#!/bin/sh
# Loading a library of a thousand functions, of which one is called.
# size: 12
i=0
while [ $((i += 1)) -le "$N" ]; do
    . ./library
    package_500 other "$i"
done
echo "$result $option_1000"
