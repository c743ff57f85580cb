#!/bin/bash
# Logs in to a throw-away account whose shell is aish, through a real sshd on loopback, su and sudo.
# It adds that account and removes it again, so it needs root.
# Usage: tests/login.sh PATH/TO/aish
# shellcheck disable=SC2016 # The commands in single quotes are for the account's shell.
set -euo pipefail

aish=$(realpath "${1:?usage: $0 PATH/TO/aish}")
user=aish-test-$$
work=$(mktemp -d)
home=$work/home
failures=0

clean_up() {
    [[ -z ${sshd-} ]] || kill "$sshd"
    userdel --force "$user" 2>/dev/null || true
    rm -rf "$work"
}
trap clean_up EXIT

make_account() {
    chmod 755 "$work"
    install "$aish" "$work/aish"
    useradd --create-home --home-dir "$home" --shell "$work/aish" --password '*' "$user"
    echo 'export FROM_PROFILE=yes' >>"$home/.profile"
    echo 'alias from_bashrc="echo yes"' >>"$home/.bashrc"
    echo 'echo >~/logged-out' >"$home/.bash_logout"
}

start_sshd() {
    ssh-keygen -q -t ed25519 -N '' -f "$work/host-key"
    ssh-keygen -q -t ed25519 -N '' -f "$work/key"
    mkdir -p /run/sshd
    local port
    for port in $(shuf -i 20000-30000 -n 20); do
        /usr/sbin/sshd -D -f /dev/null -E "$work/sshd.log" -h "$work/host-key" \
            -o "ListenAddress 127.0.0.1:$port" -o 'PidFile none' -o "AllowUsers $user" \
            -o "AuthorizedKeysFile $work/key.pub" -o 'StrictModes no' -o 'PasswordAuthentication no' \
            -o 'Subsystem sftp /usr/lib/openssh/sftp-server' &
        sshd=$!
        while kill -0 "$sshd" 2>/dev/null; do
            grep -qs "listening on 127.0.0.1 port $port" "$work/sshd.log" && break 2
            sleep 0.1
        done
    done
    echo "account $(<"$work/host-key.pub")" >"$work/known-hosts"
    printf '%s\n' 'HostName 127.0.0.1' "Port $port" "User $user" "IdentityFile $work/key" 'IdentitiesOnly yes' \
        'HostKeyAlias account' "UserKnownHostsFile $work/known-hosts" 'BatchMode yes' 'LogLevel error' >"$work/config"
}

# expect TEXT COMMAND...: the command succeeds, and prints exactly TEXT on stdout and stderr together.
expect() {
    local wanted=$1 got
    shift
    if got=$("$@" 2>&1) && [[ $got == "$wanted" ]]; then
        echo "ok: $*"
    else
        printf 'FAILED: %s\n  wanted: %s\n  got: %s\n' "$*" "$wanted" "$got"
        failures=$((failures + 1))
    fi
}

remote() {
    timeout 60 ssh -F "$work/config" "$@"
}

status_of() {
    "$@" || echo $?
}

copies() {
    head -c 300000 /dev/urandom >"it's data"
    scp -q -F config "it's data" account:by-scp
    scp -q -O -F config "it's data" account:by-old-scp
    sftp -q -F config -b - account <<<"put \"it's data\" by-sftp" >/dev/null
    rsync -e "ssh -F $work/config" "it's data" 'account:by rsync'
    local copy
    for copy in by-scp by-old-scp by-sftp 'by rsync'; do
        cmp "it's data" "$home/$copy" || return
    done
}

push_and_clone() {
    export GIT_SSH_COMMAND="ssh -F $work/config"
    remote account git init -q -b main --bare repo.git
    git init -q -b main source
    git -C source -c user.name=T -c user.email=t@example.invalid commit -q --allow-empty -m pushed
    git -C source push -q account:repo.git main
    git clone -q account:repo.git clone
    git -C clone log --format=%s
}

on_a_terminal() {
    printf '%s\r' 'echo "<$FROM_PROFILE $(from_bashrc) $0 $((6 * 7))>"' exit |
        TERM=xterm remote -tt account | grep -ao '<yes[^>]*>'
    test -e "$home/logged-out"
}

make_account
start_sshd
cd "$work"

expect "$work/aish" remote account 'echo "${AISH_VERSION:+$SHELL}"'
expect 42 status_of remote account 'exit 42'
expect '' copies
expect pushed push_and_clone
expect yes su - "$user" -c 'echo $FROM_PROFILE'
expect yes sudo -i -u "$user" printenv FROM_PROFILE
expect 'a b|c|' runuser -u "$user" -- "$work/aish" --login -c 'exec "$@"' - printf '%s|' 'a b' c
expect '' test ! -e "$home/.aish"
expect yes remote account '$SHELL -lic from_bashrc 2>/dev/null'
expect '<yes yes -aish 42>' on_a_terminal
((failures == 0))
