package policy

// Agents names the builder and the verifier.
type Agents struct {
	Builder  *Agent `yaml:"builder"`
	Verifier *Agent `yaml:"verifier"`
}

// Agent is a command or a model provider.
type Agent struct {
	Command  List[string] `yaml:"command"`
	Provider string       `yaml:"provider"`
	Model    string       `yaml:"model"`
	BaseURL  string       `yaml:"base_url"`
}
