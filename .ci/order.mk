# Which jobs of .ci/run wait for which. The others run side by side.
jobs = readers packages tools build tests demo mpich fuzz races sanitized-configure \
       sanitized-build sanitized-tests lint cross macos flang python julia

.PHONY: all $(jobs)
all: $(jobs)
$(jobs):
	@.ci/run $@

# Only one apt can run at a time, so no other job may find a package missing.
tools build sanitized-configure: packages

# Four chains have most of what is single-threaded.
tests: build readers tools
demo: tests

sanitized-build: sanitized-configure
sanitized-tests: sanitized-build

mpich: build readers
races: mpich tools
fuzz: races

python: build readers
julia: python
flang: julia tools

# These use all cores at the lowest priority, and so fill what the chains leave idle.
lint: sanitized-configure tools
cross: build tools
macos: cross readers
