#!/bin/bash
# NFS, served on the guest's own loopback: runs are right, and claim nothing about the server.
# shellcheck source=tests/guest/guest.sh
. "$COLLATZBENCH_SOURCE/tests/guest/guest.sh"
need exportfs rpc.mountd rpc.nfsd mount.nfs4

# The host's own NFS state and exports stay out of it.
mount -t tmpfs tmpfs /var/lib/nfs
touch /var/lib/nfs/{etab,rmtab}
mkdir /run/disk/served /var/lib/nfs/v4recovery
mount -t nfsd nfsd /proc/fs/nfsd 2>/dev/null || { modprobe nfsd && mount -t nfsd nfsd /proc/fs/nfsd; }
exportfs -i -o rw,sync,no_root_squash,no_subtree_check,fsid=0 127.0.0.1:/run/disk/served
rpc.mountd --no-nfs-version 3
rpc.nfsd --no-nfs-version 3 --host 127.0.0.1 --grace-time 10 --lease-time 10 2
echo Y >/proc/fs/nfsd/v4_end_grace
mount -t nfs4 -o X-mount.mkdir 127.0.0.1:/ /run/nfs

job=(--range 2000 --buffers 1M --journal-buffer 1M)
measure "${job[@]}" --fs /run/nfs --memory 32M
expect_json out '.runs[0] | .verified and .fs.type == "nfs4" and .fs.outside_cache
    and (.fs | has("disks") or has("compressed") | not) and (.system | has("device_writes") | not)'
expect_warning true outside-cache
expect_warning false cached

measure "${job[@]}" --fs . --journal-fs /run/nfs
expect_json out '.runs[0] | (.system | has("device_flushes") | not)
    and any(.warnings[]; .code == "outside-cache" and (.message | startswith("The journal")))'

measure --fs /run/nfs --workload io --file-size 2M --appends 20 --workers 1
expect_warning true outside-cache
expect_empty /run/nfs
