.PHONY: dist

# Archives and checksums for this machine, at the version that the file VERSION gives.
dist:
	rm -rf dist
	scripts/dist.sh dist verify action app
