package agents

// Requirer is an agent whose users can switch managed hooks off, unless a
// machine-wide TOML file requires them.
type Requirer interface {
	// Requirement returns that file, and the table and key in it that must be true.
	Requirement(Host) (file, table, key string)
}
