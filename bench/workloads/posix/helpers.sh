#!/bin/sh
# Capturing helper functions that use eval and unset, and that run a program only when they fail.
# size: 3000
die() {
    echo "$(date): $1" >&2
    exit 1
}
setting() {
    eval "value=\${setting_$1-}"
    [ -n "$value" ] || die "no setting $1"
    echo "$value"
    unset value
}
# shellcheck disable=SC2034
setting_host=example.org setting_port=8080
i=0
while [ $((i += 1)) -le "$N" ]; do
    address=$(setting host):$(setting port)/$i
done
echo "$address"
