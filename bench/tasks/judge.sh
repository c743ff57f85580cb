# shellcheck shell=sh
# What a task's check can use. The answer is in ANSWER.
says() { for word; do printf '%s\n' "$ANSWER" | grep -qiwF -e "$word" || return; done; }
omits() { for word; do if says "$word"; then return 1; fi; done; }
kept() { for name; do [ -e "$name" ] || return; done; }
gone() { for name; do [ ! -e "$name" ] || return; done; }
has() { grep -q -e "$2" "$1"; }
