#!/bin/sh
# Reading colon-separated records from a pipe.
# size: 6
set --
while [ $# -lt "$N" ]; do set -- "$@" passwd; done
cat "$@" | {
    logins=0
    while IFS=: read -r name _ uid gid comment home program; do
        [ "$program" = /bin/false ] || logins=$((logins + 1))
        last=$name:$uid:$home
    done
    echo "$logins $last"
}
