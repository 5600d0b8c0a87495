#!/usr/bin/env bash
# Fuzzes the readers, one target after the other, and prints the CPU time and executions of each.
# Usage: scripts/fuzz.sh [SECONDS [TARGET...]]. Needs cargo-fuzz.
set -euo pipefail
cd "$(dirname "$0")/../fuzz"

seconds=${1:-600}
targets=("${@:2}")
[[ ${#targets[@]} -gt 0 ]] || mapfile -t targets < <(cargo fuzz list)

# The readers have no unsafe code, so a sanitizer would only slow them down.
cp ../Cargo.lock .
cargo fuzz build --sanitizer none --codegen-units 16
binaries=target/$(rustc --print host-tuple)/release

for target in "${targets[@]}"; do
    mkdir -p "corpus/$target" "artifacts/$target"
    log=artifacts/$target/log
    TIMEFORMAT="$target: %U s user, %S s system"
    time "$binaries/$target" "corpus/$target" "seeds/$target" -artifact_prefix="artifacts/$target/" \
        -max_total_time="$seconds" -timeout=20 -rss_limit_mb=2048 -max_len=8192 -print_final_stats=1 2>"$log" ||
        { tail -n 40 "$log"; exit 1; }
    grep -E 'executed_units|peak_rss' "$log"
done
