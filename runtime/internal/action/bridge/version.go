package bridge

// Core returns the version of the user's ansible-core and the folder of its package.
func Core() (version, root string, installed bool) {
	c, err := findCore()
	if err != nil || c.version == "" {
		return "", "", false
	}
	return c.version, c.root, true
}
