package policy

// Ownership holds the keys that say who may decide.
type Ownership struct {
	Owners List[string] `yaml:"owners"`
}
