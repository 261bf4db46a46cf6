package policy

import "slices"

// movesIn lists what a script moves to a place in the workspace, from wherever it lies.
func (p *Policy) movesIn(s *script) (sources []string) {
	for _, c := range s.calls {
		if !oneOf(c.name(), "mv move move-item") {
			continue
		}
		moved, target := moveOperands(c.words[1:])
		for _, operand := range moved {
			if within(p.Workspace, join(c.dir, target)) {
				path := join(c.dir, operand)
				sources = append(append(sources, path), glob(path)...)
			}
		}
	}
	return sources
}

// moveOperands reads mv's arguments as what it moves and where to.
func moveOperands(args []string) (sources []string, target string) {
	_, operands := split(args)
	if named := values(args, "-t --target-directory"); len(named) > 0 {
		if at := slices.Index(operands, named[0]); at >= 0 {
			operands = slices.Delete(operands, at, at+1)
		}
		return operands, named[0]
	}
	if len(operands) < 2 {
		return nil, ""
	}
	return operands[:len(operands)-1], operands[len(operands)-1]
}
