package detect

// A product says where one browser is found on each system. Paths use forward slashes.
type product struct {
	kind, name, site string
	aliases          []string
	// keywords identify the product in a file name or a wrapper script.
	keywords []string

	commands, linuxPaths []string
	snap, flatpak        string
	macApp               string
	// The program is at <windowsDir>/Application/<windowsExe>, its profiles in <windowsDir>/User Data.
	windowsDir, windowsExe string
	linuxData, macData     string
}

// products is in order of preference.
var products = []product{
	{
		kind: Brave, name: "Brave", site: "https://brave.com/download",
		aliases:    []string{"brave-browser", "Brave Browser"},
		keywords:   []string{"brave"},
		commands:   []string{"brave-browser", "brave-browser-stable", "brave"},
		linuxPaths: []string{"/opt/brave.com/brave/brave-browser", "/opt/brave-bin/brave"},
		snap:       "brave", flatpak: "com.brave.Browser",
		macApp:     "Brave Browser",
		windowsDir: "BraveSoftware/Brave-Browser", windowsExe: "brave.exe",
		linuxData: "BraveSoftware/Brave-Browser", macData: "BraveSoftware/Brave-Browser",
	},
	{
		kind: Chrome, name: "Google Chrome", site: "https://www.google.com/chrome",
		aliases:    []string{"google-chrome"},
		keywords:   []string{"google-chrome", "google chrome", "google/chrome", "com.google.chrome"},
		commands:   []string{"google-chrome", "google-chrome-stable"},
		linuxPaths: []string{"/opt/google/chrome/google-chrome"},
		flatpak:    "com.google.Chrome",
		macApp:     "Google Chrome",
		windowsDir: "Google/Chrome", windowsExe: "chrome.exe",
		linuxData: "google-chrome", macData: "Google/Chrome",
	},
	{
		kind: Chromium, name: "Chromium", site: "https://www.chromium.org/getting-involved/download-chromium",
		aliases:  []string{"chromium-browser"},
		keywords: []string{"chromium"},
		commands: []string{"chromium", "chromium-browser"},
		snap:     "chromium", flatpak: "org.chromium.Chromium",
		macApp:     "Chromium",
		windowsDir: "Chromium", windowsExe: "chrome.exe",
		linuxData: "chromium", macData: "Chromium",
	},
	{
		kind: Edge, name: "Microsoft Edge", site: "https://www.microsoft.com/edge",
		aliases:    []string{"msedge", "microsoft-edge"},
		keywords:   []string{"msedge", "microsoft-edge", "microsoft edge", "com.microsoft.edge"},
		commands:   []string{"microsoft-edge", "microsoft-edge-stable"},
		linuxPaths: []string{"/opt/microsoft/msedge/microsoft-edge"},
		flatpak:    "com.microsoft.Edge",
		macApp:     "Microsoft Edge",
		windowsDir: "Microsoft/Edge", windowsExe: "msedge.exe",
		linuxData: "microsoft-edge", macData: "Microsoft Edge",
	},
}

// productOf returns the zero product for Custom.
func productOf(kind string) product {
	for _, p := range products {
		if p.kind == kind {
			return p
		}
	}
	return product{}
}
