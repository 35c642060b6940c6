#!/bin/bash
# Runs each Fuzz function for a time, and prints how many inputs it tried.
#
#	internal/bench/fuzz/run.sh 2m                # all of them
#	internal/bench/fuzz/run.sh 2m datasets qa    # those below some folders
#
# An input that fails is saved under its package's testdata/fuzz. Commit it with the fix: `go test` runs it from then on.
set -u
duration=${1:?usage: run.sh DURATION [FOLDER...]}
shift
cd "$(dirname "$0")/../../.." || exit
module=$(go list -m)
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

status=0
for package in $(git grep -l --untracked '^func Fuzz' -- "${@:-.}" | grep '_test\.go$' | sed 's,/[^/]*$,,' | sort -u); do
	# Unlike `go test -fuzz`, this steers by the coverage of our own code alone, and builds no library anew.
	go test -C "$package" -c -gcflags="$module/...=-d=libfuzzer" -o "$scratch/test" || { status=1; continue; }
	for name in $(sed -n 's/^func \(Fuzz[A-Za-z0-9_]*\).*/\1/p' "$package"/*_test.go); do
		result=ok
		(cd "$package" && "$scratch/test" -test.run '^$' -test.fuzz "^$name\$" -test.fuzztime "$duration" -test.fuzzminimizetime 100x \
			-test.parallel "${PARALLEL:-1}" -test.fuzzcachedir "$(go env GOCACHE)/fuzz/$module/$package") >"$scratch/log" 2>&1 || result=FAIL
		inputs=$(sed -n 's/.* execs: \([0-9]*\).*/\1/p' "$scratch/log" | tail -1)
		printf '%-4s %10d  %s %s\n' $result "${inputs:-0}" "$package" "$name"
		if [ $result = FAIL ]; then
			grep -v '^fuzz: elapsed' "$scratch/log"
			status=1
		fi
	done
done
exit $status
