package providers

// Driven returns the declared capabilities that the engine can use, given the manifest's selectors.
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
		// A chat site decides for itself when to search. The engine can only read the sources.
		Search:    declared.Search && cites,
		Code:      declared.Code,
		Models:    declared.Models && len(s.ModelPicker) > 0 && len(s.ModelOption) > 0,
		Citations: declared.Citations && cites,
	}
}
