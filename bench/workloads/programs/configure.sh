#!/bin/sh
# A configure script from autoconf, automake and libtool.
# size: 1
cd project || exit
i=0
while [ $((i += 1)) -le "$N" ]; do
    CONFIG_SHELL=$SHELL "$SHELL" ./configure --quiet || exit
done
cat config.h
