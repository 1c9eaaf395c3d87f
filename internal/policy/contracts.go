package policy

// Contract is a service and the probes that are run against it.
type Contract struct {
	Name   string       `yaml:"name"`
	Start  List[string] `yaml:"start"`
	Probes []Probe      `yaml:"probes"`
}

// Probe is one HTTP request or MCP tool call.
type Probe struct {
	Name   string         `yaml:"name"`
	Get    string         `yaml:"get"`
	Path   string         `yaml:"path"`
	Tool   string         `yaml:"tool"`
	Args   map[string]any `yaml:"args"`
	Expect map[string]any `yaml:"expect"`
}
