package policy

// JUnit is a test command for a language that Verify does not analyse.
type JUnit struct {
	Command List[string] `yaml:"command"`
}
