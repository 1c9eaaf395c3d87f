package policy

// Loop bounds the repair loop.
type Loop struct {
	MaxRounds       int        `yaml:"max_rounds"`
	MaxChangedFiles int        `yaml:"max_changed_files"`
	Allow           List[Glob] `yaml:"allow"`
	Protect         List[Glob] `yaml:"protect"`
}

func defaultLoop() Loop {
	return Loop{MaxRounds: 4, MaxChangedFiles: 20, Allow: List[Glob]{"**"}, Protect: List[Glob]{".github/**"}}
}
