package debug

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/webpuppet/webpuppet/internal/browser/analyze"
)

var rodDialect = dialect{extension: ".go", quote: strconv.Quote, member: capitalised, call: rodCall, write: writeRod}

func rodCall(_ string, _ analyze.Hop, way analyze.Way) string {
	switch way.By {
	case "role":
		return ""
	case "text":
		words := strings.NewReplacer(" ", `\s+`, "/", `\/`).Replace(regexp.QuoteMeta(way.Text))
		return fmt.Sprintf("ElementR(%q, %q)", way.Selector, `/^\s*`+words+`\s*$/`)
	}
	return fmt.Sprintf("Element(%q)", way.Selector)
}

const rodHead = `package pages

import "github.com/go-rod/rod"

// %[1]s finds the controls of one page. Its methods wait for as long as the page's context allows.
type %[1]s struct {
	Page *rod.Page
}

// Open loads the page.
func (p %[1]s) Open() error {
	if err := p.Page.Navigate(%[2]s); err != nil {
		return err
	}
	return p.Page.WaitLoad()
}
`

func writeRod(object pageObject) string {
	const check = "\tif err != nil {\n\t\treturn nil, err\n\t}\n"
	var code strings.Builder
	fmt.Fprintf(&code, rodHead, object.name, object.address)
	for _, m := range object.members {
		fmt.Fprintf(&code, "\n// %[1]s finds %[2]s.\nfunc (p %[3]s) %[1]s() (*rod.Element, error) {\n", m.name, m.comment, object.name)
		within := "p.Page"
		for i, step := range m.steps {
			if step.opens == "" {
				fmt.Fprintf(&code, "\treturn %s.%s\n}\n", within, step.call)
				continue
			}
			fmt.Fprintf(&code, "\thost%d, err := %s.%s\n%s", i+1, within, step.call, check)
			within = step.opens + strconv.Itoa(i+1)
			fmt.Fprintf(&code, "\t%s, err := host%d.%s()\n%s", within, i+1, map[string]string{"frame": "Frame", "shadow": "ShadowRoot"}[step.opens], check)
		}
	}
	return code.String()
}
