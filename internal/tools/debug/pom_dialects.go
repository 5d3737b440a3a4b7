package debug

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"github.com/webpuppet/webpuppet/internal/browser/analyze"
	"github.com/webpuppet/webpuppet/internal/lazy"
)

var playwrightDialect = dialect{
	extension: ".ts", quote: quoteTypeScript, call: playwrightCall, write: writePlaywright,
	member: func(name string) string { return withFirst(unicode.ToLower, name) },
}

var testIDSelector = lazy.Regexp(`^\[data-testid="([^"\\]+)"\]$`)

func quoteTypeScript(text string) string {
	var literal strings.Builder
	for _, r := range text {
		switch {
		case r == '\'' || r == '\\':
			literal.WriteString(`\` + string(r))
		case unicode.IsPrint(r):
			literal.WriteRune(r)
		default:
			fmt.Fprintf(&literal, `\u{%x}`, r)
		}
	}
	return "'" + literal.String() + "'"
}

func playwrightCall(role string, hop analyze.Hop, way analyze.Way) string {
	switch id := testIDSelector().FindStringSubmatch(way.Selector); {
	case hop.Sealed || way.By == "text":
		return ""
	case way.By == "role":
		return fmt.Sprintf("getByRole('%s', { name: %s, exact: true })", role, quoteTypeScript(way.Text))
	case id != nil:
		return fmt.Sprintf("getByTestId(%s)", quoteTypeScript(id[1]))
	}
	if rest, inHost := strings.CutPrefix(way.Selector, ":host"); inHost {
		way.Selector = ":scope" + rest
	}
	return fmt.Sprintf("locator(%s)", quoteTypeScript(way.Selector))
}

const playwrightHead = `import type * as playwright from '@playwright/test';

export class %s {
  readonly page: playwright.Page;

  constructor(page: playwright.Page) {
    this.page = page;
  }

  async open(): Promise<void> {
    await this.page.goto(%s);
  }
`

func writePlaywright(object pageObject) string {
	var code strings.Builder
	fmt.Fprintf(&code, playwrightHead, object.name, object.address)
	for _, m := range object.members {
		locator := "this.page"
		for _, step := range m.steps {
			if locator += "." + step.call; step.opens == "frame" {
				locator += ".contentFrame()"
			}
		}
		fmt.Fprintf(&code, "\n  // Finds %s.\n  get %s(): playwright.Locator {\n    return %s;\n  }\n", m.comment, m.name, locator)
	}
	return code.String() + "}\n"
}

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
