#!/usr/bin/env bash
# The launcher builds only when something changed, and installs nothing when told not to.
# It is tried in a tiny stand-in project, so that this takes a moment.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
project="$scratch/a checkout"
mkdir -p "$project"/{engine,workloads,tools,plots} bin
cp "$COLLATZBENCH_SOURCE/collatzbench" "$project"
printf 'cmake_minimum_required(VERSION 3.16)\nproject(p C)\nadd_executable(collatzbench tools/main.c)\n' \
    >"$project/CMakeLists.txt"
write_main() { echo "int puts(const char *); int main(int n, char **w) { puts(w[n - 1]); return $1; }" >"$project/tools/main.c"; }
write_main 0
export COLLATZBENCH_NO_INSTALL=1
unset CMAKE_C_COMPILER_LAUNCHER

PKG_CONFIG_LIBDIR=/nonexistent PKG_CONFIG_PATH='' expect_status 1 "$project/collatzbench"
expect_text err "these packages are missing"
expect_text err "lmdb"

ln -s "$project/collatzbench" bin/link
expect_status 0 bin/link 'one word'
expect_text err building
[[ $(<out) == 'one word' ]] || fail "stdout was: $(cat out)"
expect_status 0 bin/link again
[[ ! -s err ]] || fail "it built again: $(cat err)"

write_main 7
expect_status 7 bin/link
write_main oops
expect_status 1 bin/link
expect_text err "the build failed"

# On a stand-in for Rocky Linux, whose dnf finds headers only in CRB, and has no gnuplot.
write_main 0
mkdir rocky
for program in bash env dirname readlink cut grep flock mkdir stat find date nproc tee tail touch \
    make cmake pkg-config cc gcc as ld uname sh; do
    ! command -v $program >/dev/null || ln -s "$(command -v $program)" rocky
done
cat >rocky/dnf <<'END'
#!/usr/bin/env bash
[[ $1 != repolist ]] || { printf '%s\n' 'repo id  name' 'crb-source  Source' 'crb  CRB  disabled' && exit; }
[[ $* == *'--enablerepo=crb '* && $* != *gnuplot* && ! -e $0.offline ]]
END
cat >rocky/sudo <<'END'
#!/usr/bin/env bash
[[ $1 == -n ]] || exec "$@"
END
chmod +x rocky/{dnf,sudo}
on_rocky() { PATH=$scratch/rocky PKG_CONFIG_LIBDIR=/nonexistent PKG_CONFIG_PATH='' "$@" </dev/null; }

expect_status 1 on_rocky bin/link
advice=$(grep -m 1 'dnf install' err)
expect_status 0 on_rocky bash -c "$advice"

COLLATZBENCH_NO_INSTALL=0
touch rocky/dnf.offline
expect_status 1 on_rocky bin/link
expect_text err "dnf could not install"
! grep -q 'dnf install' err || fail "it advises the command that has just failed"
rm rocky/dnf.offline
expect_status 0 on_rocky bin/link
expect_text err "going on without plots"
