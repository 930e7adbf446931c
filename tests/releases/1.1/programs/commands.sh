#!/bin/sh
# Turns a folder of legacy files into series of each form, and takes values out of them.
set -eu
status_of() {
    "$@" >/dev/null 2>&1 && echo 0 || echo $?
}
legacy_file() {
    printf '# vtk DataFile Version 3.0\nletters\nASCII\nDATASET STRUCTURED_POINTS\n'
    printf 'DIMENSIONS 3 2 1\nORIGIN 0 0 0\nSPACING 1 1 1\nPOINT_DATA 6\n'
    printf 'SCALARS letters unsigned_char\nLOOKUP_TABLE default\n%s\n' "$1"
}
letters() {
    file=$1
    shift
    vtkpress extract "$file" letters - "$@"
}

mkdir steps
legacy_file '97 98 99 100 101 102' >steps/flow2.vtk
legacy_file '65 66 67 68 69 70' >steps/flow10.vtk
[ "$(letters steps/flow2.vtk)" = abcdef ]

vtkpress convert steps run.pvd --dry-run | grep -q run.pvd
[ ! -e run.pvd ]
vtkpress convert steps run.pvd --effort most
vtkpress convert steps/flow2.vtk steps/flow10.vtk new/run.vti.series --create-folders
vtkpress convert run.pvd run.vtkhdf --codec delta
vtkpress convert run.vtkhdf portable.vtkhdf --effort least
vtkpress check run.pvd new/run.vti.series run.vtkhdf portable.vtkhdf >/dev/null
for series in run.pvd new/run.vti.series run.vtkhdf portable.vtkhdf; do
    [ "$(letters "$series" --part 1)" = ABCDEF ]
    [ "$(letters "$series" --part 0 --extent 1,2,0,1,0,0)" = bcef ]
    vtkpress info "$series" --json | grep -q '"time": 10'
done
[ "$(status_of vtkpress diff run.vtkhdf portable.vtkhdf)" = 0 ]
vtkpress info run.vtkhdf --json | grep -q '"compressor": "delta"'

vtkpress convert steps/flow2.vtk steps/flow10.vtk each/
[ "$(status_of vtkpress diff steps/flow2.vtk each/flow2.vti)" = 0 ]
[ "$(status_of vtkpress diff steps/flow2.vtk each/flow10.vti)" = 1 ]

rm run/run_1.vti
[ "$(status_of vtkpress convert run.pvd rest.pvd)" = 1 ]
[ "$(status_of vtkpress convert run.pvd rest.pvd --skip-unreadable)" = 0 ]
[ "$(letters rest.pvd --part 0)" = abcdef ]
[ "$(status_of vtkpress extract rest.pvd letters - --part 1)" != 0 ]
