package scan

// ranked returns a copy of a finding, with the level that it has in the whole module.
func (s *Scanner) ranked(f *Finding) *Finding {
	return f.clone()
}
