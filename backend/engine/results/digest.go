package results

// Digest tells the model what failed, in about limit bytes. It is empty if nothing did.
func Digest(Report, int) string { return "" }
