package results

// draft holds results whose output is still arriving, until it is certain which runner printed them.
type draft struct {
	items    []*draftItem
	failures int
	// open takes the lines that follow a failure.
	open *excerpt
}

type draftItem struct {
	Test
	// fault marks a failure that is no test.
	fault  bool
	output *excerpt
}

// add returns the new item. If it failed, the lines that are kept from now on are its output.
func (d *draft) add(t Test) *draftItem {
	item := &draftItem{Test: t}
	d.open = nil
	if t.Outcome == Failed {
		d.open = &excerpt{}
		if d.failures++; d.failures <= MaxOutputs {
			item.output = d.open
		}
	}
	if len(d.items) < MaxTests {
		d.items = append(d.items, item)
	}
	return item
}

func (d *draft) addFault(unit string) { d.add(Test{File: unit, Outcome: Failed}).fault = true }

func (d *draft) keep(text string) {
	if d.open != nil {
		d.open.add(text)
	}
}

// into moves the results into a run.
func (d *draft) into(r *run) *run {
	for _, item := range d.items {
		if item.output != nil {
			item.Output = item.output.String()
		}
		if item.fault {
			r.fault(item.File, item.Output)
		} else {
			r.add(item.Test)
		}
	}
	*d = draft{}
	return r
}
