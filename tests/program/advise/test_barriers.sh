#!/usr/bin/env bash
# An ordinary user is never told to use ext4 without barriers, however fast it is, and is told why.
# shellcheck source=tests/support/testing.sh
. "$COLLATZBENCH_SOURCE/tests/support/testing.sh"
((EUID == 0)) || skip "needs root, to mount"
if ! command -v mkfs.btrfs >/dev/null || ! grep -qw btrfs /proc/filesystems; then skip "needs btrfs"; fi
if [[ -z ${IN_PRIVATE_MOUNTS:-} ]]; then
    unshare --mount true || skip "needs the right to mount"
    IN_PRIVATE_MOUNTS=1 unshare --mount bash "$COLLATZBENCH_SOURCE/tests/program/advise/test_barriers.sh"
    exit
fi
# shellcheck source=tests/docs/ordinary_user.sh
. "$COLLATZBENCH_SOURCE/tests/docs/ordinary_user.sh"
tidy_up() { umount -q "$home"/{ext4,nobarrier,btrfs} || true; }

make_target() {
    truncate -s 400M "$1.img"
    "mkfs.$2" -q "$1.img" >/dev/null
    mkdir "$1"
    mount -o "loop$3" "$1.img" "$1"
    chmod 777 "$1"
}
make_target ext4 ext4 ''
make_target nobarrier ext4 ,nobarrier
make_target btrfs btrfs ''

expect_status 0 as_user ./collatzbench advise --fs ext4 --fs nobarrier --fs btrfs \
    --budget "${ADVISE_BUDGET:-6s}" --no-plot --out result
cat "$scratch/out"
expect_transcript README.md 'Durable writes' "$scratch/out" \
    '^(Durable|method|fdatasync|Why|Ruled|Effects|- Nothing speaks|- nobarrier: It)'
expect_json result/results.json '.advice | (.fs == "ext4" or .fs == "btrfs") and
    all(.tied[]; . != "nobarrier") and [.rejected[].label] == ["nobarrier"]'
