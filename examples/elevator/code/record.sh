#!/usr/bin/env bash
# Builds elevator.c in the current folder, and records each test's coverage and trace in runs/.
set -euo pipefail

gcc --coverage -O0 -o elevator elevator.c
mkdir -p runs
while read -r test panel floor; do
    lcov --quiet --zerocounters --directory .
    ./elevator "$panel" "$floor" >"runs/$test.trace"
    lcov --quiet --capture --directory . --test-name "$test" --output-file "runs/$test.info"
done <<'TESTS'
building_low building 2
building_high building 8
cabin_one 1 5
cabin_two 2 5
TESTS
