#!/bin/sh
# Each command, as a script would use it.
set -eu
status_of() {
    "$@" >/dev/null 2>&1 && echo 0 || echo $?
}
printf 'abcdefghijklmnopqrstuvwx' >in.raw
vtkpress pack in.raw a.vti --type u8 --dims 4,3,1 --components 2 --name letters --threads 2
vtkpress pack - b.vti --type=u16 --dims=4,3 --level 9 --block-size 8 --encoding base64 <in.raw
vtkpress convert a.vti c.vti --codec none --encoding ascii --sync
vtkpress check a.vti b.vti c.vti >/dev/null
vtkpress extract c.vti letters - --place point | cmp - in.raw
vtkpress info a.vti --json | grep -q '"kind": "ImageData"'
[ "$(status_of vtkpress diff a.vti c.vti)" = 0 ]
[ "$(status_of vtkpress diff a.vti b.vti)" = 1 ]
[ "$(status_of vtkpress check in.raw)" = 1 ]
[ "$(status_of vtkpress pack in.raw)" = 2 ]
