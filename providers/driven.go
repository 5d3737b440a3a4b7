package providers

// Driven returns those of the declared capabilities that the manifest gives the engine a way to use.
func (m Manifest) Driven() Capabilities {
	declared, s := m.Capabilities, m.Selectors
	if m.Kind == Search {
		return Capabilities{Search: declared.Search && len(s.Result) > 0}
	}
	attaches := len(s.FileInput) > 0 || len(s.FileButton) > 0
	cites := len(s.Citation) > 0
	return Capabilities{
		Conversations: declared.Conversations,
		Files:         declared.Files && attaches,
		Vision:        declared.Vision && attaches,
		// A chat site searches when it sees fit; what can be driven is reading the sources.
		Search:    declared.Search && cites,
		Code:      declared.Code,
		Models:    declared.Models && len(s.ModelPicker) > 0 && len(s.ModelOption) > 0,
		Citations: declared.Citations && cites,
	}
}
