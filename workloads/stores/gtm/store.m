store	; The M side of the GT.M adapter. The pairs are the nodes of ^s.
	; Every entry point takes two strings and returns one, so that C has one way to call them.
	; A packed string is a series of fields, each after its length in three bytes, high first.
	quit
	;
get(key,unused)	; No stored value is empty, so that means "missing".
	quit $get(^s(key))
	;
put(key,value)	; An empty value deletes.
	if value="" zkill ^s(key) quit ""
	set ^s(key)=value
	quit ""
	;
scan(key,most)	; Packs up to `most` pairs, from `key` on.
	new count,packed,value
	set packed=""
	if '$data(^s(key)) set key=$order(^s(key))
	for count=1:1:most quit:key=""  do  set key=$order(^s(key))
	. set value=$get(^s(key))
	. set packed=packed_$char(0,$length(key)\256,$length(key)#256)_key_$char($length(value)\65536,$length(value)\256#256,$length(value)#256)_value
	quit packed
	;
commit(packed,id)	; Applies a transaction if what it read is unchanged; returns whether it did.
	; `packed` holds keys and values. A key starts with "r" for a read, or "w" for a write.
	; Unless `id` is "BATCH", TCOMMIT waits until the journal is on disk.
	new at,key,length,valid,value
	tstart ():(serial:transactionid=id)
	set at=1,valid=1
	for  quit:at>$length(packed)!'valid  do
	. set length=$ascii(packed,at+1)*256+$ascii(packed,at+2),key=$extract(packed,at+3,at+2+length),at=at+3+length
	. set length=$ascii(packed,at)*256+$ascii(packed,at+1)*256+$ascii(packed,at+2),value=$extract(packed,at+3,at+2+length),at=at+3+length
	. if $extract(key)="r" set valid=$get(^s($extract(key,2,$length(key))))=value quit
	. set value=$$put($extract(key,2,$length(key)),value)
	if 'valid trollback  quit 0
	tcommit
	quit 1
	;
sync(unused,unused2)	; Writes the journal buffer out, and syncs it.
	view "JNLFLUSH"
	quit ""
	;
epoch(unused,unused2)	; Writes the dirty buffers out, and syncs them.
	view "FLUSH","DBSYNC"
	quit ""
	;
stats(unused,unused2)	; Also opens the database, which GT.M does at the first reference.
	if $data(^s)
	quit $view("GVSTAT","DEFAULT")_",USED:"_($view("TOTALBLOCKS","DEFAULT")-$view("FREEBLOCKS","DEFAULT"))
	;
mupip(command,unused)	; Runs a command of MUPIP on the database, and returns its exit status.
	zsystem """$gtm_dist/mupip"" "_command_" -region DEFAULT >/dev/null 2>&1"
	quit $zsystem
