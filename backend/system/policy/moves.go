package policy

// movesIn lists what a script moves to a place in the workspace, from wherever it lies.
func (p *Policy) movesIn(s *script) (sources []string) {
	for _, c := range s.calls {
		_, operands := split(c.words[1:])
		if !oneOf(c.name(), "mv move move-item") || len(operands) < 2 {
			continue
		}
		target := operands[len(operands)-1]
		if named := values(c.words[1:], "-t --target-directory"); len(named) > 0 {
			target = named[0]
		}
		for _, operand := range operands {
			if operand != target && within(p.Workspace, join(c.dir, target)) {
				path := join(c.dir, operand)
				sources = append(append(sources, path), glob(path)...)
			}
		}
	}
	return sources
}
