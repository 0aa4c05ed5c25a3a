"""Times subtexel beside the copy floor and its peers. Run it with `make bench`."""
