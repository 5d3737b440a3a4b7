package debug

import (
	"fmt"
	"regexp"
	"strings"
	"unicode"

	"github.com/webpuppet/webpuppet/internal/browser/analyze"
)

var playwrightDialect = dialect{
	extension: ".ts", quote: quoteTypeScript, call: playwrightCall, write: writePlaywright,
	member: func(name string) string { return withFirst(unicode.ToLower, name) },
}

var testIDSelector = regexp.MustCompile(`^\[data-testid="([^"\\]+)"\]$`)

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
	switch id := testIDSelector.FindStringSubmatch(way.Selector); {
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
