#!/bin/sh
# A script in the careful style: set -eu, command, export and exported prefixes.
# size: 20000
set -eu
log() { [ "${VERBOSE:-0}" -eq 0 ] || echo "$*"; }
step() {
    log "running $1"
    command -v log >/dev/null || return 1
    export STAGE="$1"
    ! false && true
}
done_count=0 i=0
while [ $((i += 1)) -le "$N" ]; do
    if VERBOSE=0 step "stage$i"; then done_count=$((done_count + 1)); fi
done
echo "$done_count $STAGE"
