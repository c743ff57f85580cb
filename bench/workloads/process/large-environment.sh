#!/bin/sh
# External commands from a shell that holds many variables.
# size: 100
i=0
while [ $((i += 1)) -le 2000 ]; do eval "setting_$i=value-$i"; done
i=0
while [ $((i += 1)) -le 200 ]; do export "EXPORTED_$i=value-$i"; done
i=0
while [ $((i += 1)) -le "$N" ]; do printenv "EXPORTED_$((i % 200 + 1))"; done
