package script

import (
	"errors"
	"strings"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"

	"github.com/webpuppet/webpuppet/internal/lazy"
)

const wrapperPrefix = "async (browser) => "

var (
	exportDefault     = lazy.Regexp(`^(\s*)export\s+default\s`)
	lastSemicolon     = lazy.Regexp(`;(\s|//.*|/\*([^*]|\*+[^*/])*\*+/)*$`)
	anonymousFunction = lazy.Regexp(`^\s*(async\s+)?function\s*\(`)
)

// compile accepts a function, any other expression, or a function body. Line numbers are preserved.
func (e *engine) compile(code string) (goja.Value, error) {
	code = exportDefault().ReplaceAllString(code, "$1")
	body, statements := wrapperPrefix+"{"+code+"\n}", statementsOf(code)
	if len(statements) == 1 && assignsFunction(statements[0]) {
		return e.vm.RunScript("script", body)
	}
	script, asExpression := e.vm.RunScript("script", wrapperPrefix+"("+lastSemicolon().ReplaceAllString(code, "")+"\n)")
	if asExpression == nil || statements == nil && anonymousFunction().MatchString(code) {
		return script, asExpression
	}
	returning, err := withReturn(body, statements)
	if err != nil {
		return nil, err
	}
	if script, err := e.vm.RunScript("script", returning); err == nil {
		return script, nil
	}
	return e.vm.RunScript("script", body)
}

// statementsOf returns nil if code is not a valid function body.
func statementsOf(code string) (statements []ast.Statement) {
	program, err := parser.ParseFile(nil, "script", wrapperPrefix+"{"+code+"\n}", 0, parser.WithDisableSourceMaps)
	if err != nil {
		return nil
	}
	function, ok := expressionOf(program.Body[0]).(*ast.ArrowFunctionLiteral)
	if !ok {
		return nil
	}
	for _, statement := range function.Body.(*ast.BlockStatement).List {
		if _, empty := statement.(*ast.EmptyStatement); !empty {
			statements = append(statements, statement)
		}
	}
	return statements
}

func expressionOf(statement ast.Statement) ast.Expression {
	if s, ok := statement.(*ast.ExpressionStatement); ok {
		return s.Expression
	}
	return nil
}

// assignsFunction reports whether a statement stores a function for a later script, which must not be called yet.
func assignsFunction(statement ast.Statement) bool {
	if assignment, ok := expressionOf(statement).(*ast.AssignExpression); ok {
		switch assignment.Right.(type) {
		case *ast.FunctionLiteral, *ast.ArrowFunctionLiteral:
			return true
		}
	}
	return false
}

// withReturn makes a body return its last expression. Otherwise a function that follows its helpers would never run.
func withReturn(body string, statements []ast.Statement) (string, error) {
	if len(statements) == 0 {
		return body, nil
	}
	last := expressionOf(statements[len(statements)-1])
	// An assignment is not returned: a value stored in a global may be too large.
	if _, assigns := last.(*ast.AssignExpression); last != nil && !assigns {
		// The tree has no parentheses, so a statement may begin before its first node.
		at := int(last.Idx0()) - 1
		start := len(strings.TrimRight(body[:at], "( \t\r\n"))
		start += strings.IndexByte(body[start:at]+"(", '(')
		return body[:start] + "return " + body[start:], nil
	}
	hasMain := false
	for _, statement := range statements {
		declared, ok := statement.(*ast.FunctionDeclaration)
		if !ok {
			return body, nil
		}
		hasMain = hasMain || declared.Function.Name.Name == "main"
	}
	if !hasMain {
		return "", errors.New("the script declares several functions and calls none; name the one to run main")
	}
	return strings.TrimSuffix(body, "}") + "return main}", nil
}
