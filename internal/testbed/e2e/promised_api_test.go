package e2e

import (
	"fmt"
	"go/importer"
	"go/token"
	"go/types"
	"io"
	"os"
	"os/exec"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/webpuppet/webpuppet/internal/testbed"
)

const module = "github.com/webpuppet/webpuppet/"

// compiled returns our packages as the compiler saw them when it built this test.
func compiled(t *testing.T, names ...string) (packages []*types.Package) {
	t.Helper()
	list := exec.Command("go", slices.Concat([]string{"list", "-export", "-f", "{{.ImportPath}} {{.Export}}"}, testbed.BuildFlags())...)
	for _, name := range names {
		list.Args = append(list.Args, module+name)
	}
	list.Stderr = os.Stderr
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		path, file, _ := strings.Cut(strings.TrimSpace(line), " ")
		pkg, err := importer.ForCompiler(token.NewFileSet(), "gc", func(string) (io.ReadCloser, error) { return os.Open(file) }).Import(path)
		if err != nil {
			t.Fatal(err)
		}
		packages = append(packages, pkg)
	}
	return packages
}

func TestPromisedGoAPI(t *testing.T) {
	t.Parallel()
	public := []string{"audit", "intervention", "policy", "providers", "screening"}
	api := goAPI{qualify: func(p *types.Package) string {
		if host, _, _ := strings.Cut(p.Path(), "/"); strings.Contains(host, ".") && !slices.Contains(public, strings.TrimPrefix(p.Path(), module)) {
			t.Errorf("a type of %s is exported, and so promised", p.Path())
		}
		return strings.TrimPrefix(p.Path(), module)
	}}
	for _, pkg := range compiled(t, public...) {
		for _, name := range pkg.Scope().Names() {
			if token.IsExported(name) {
				api.add(pkg.Name()+"."+name, pkg.Scope().Lookup(name))
			}
		}
	}
	testbed.Promise(t, "go", *update, api.facts)
}

type goAPI struct {
	qualify types.Qualifier
	facts   []string
}

func (a *goAPI) say(format string, args ...any) {
	a.facts = append(a.facts, fmt.Sprintf(format, args...))
}

func (a *goAPI) add(name string, object types.Object) {
	switch o := object.(type) {
	case *types.Const:
		a.say("%s is const %s = %s", name, a.spell(o.Type()), o.Val().ExactString())
	case *types.TypeName:
		a.addType(name, o.Type())
	default:
		a.say("%s is %s", name, a.spell(o.Type()))
	}
}

func (a *goAPI) addType(name string, t types.Type) {
	a.say("%s", name)
	switch shape := t.Underlying().(type) {
	case *types.Struct:
		hasPublic := false
		for i := range shape.NumFields() {
			if field := shape.Field(i); field.Exported() {
				hasPublic = true
				a.add(name+"."+field.Name(), field)
				for _, format := range []string{"json", "yaml"} {
					if key, _, _ := strings.Cut(reflect.StructTag(shape.Tag(i)).Get(format), ","); key != "" {
						a.say("%s.%s in %s is %s", name, field.Name(), format, key)
					}
				}
			}
		}
		// A handle, with no public field, is only ever used by its pointer.
		if hasPublic && types.Comparable(t) {
			a.say("%s is comparable", name)
		}
	case *types.Interface:
		for method := range shape.Methods() {
			a.say("%s%s%s", name, testbed.Requires, method.Name())
		}
	default:
		a.say("%s is %s", name, a.spell(shape))
	}
	for receiver, t := range map[string]types.Type{name: t, name + " pointer": types.NewPointer(t)} {
		for method := range types.NewMethodSet(t).Methods() {
			if method.Obj().Exported() {
				a.say("%s has %s%s", receiver, method.Obj().Name(), strings.TrimPrefix(a.spell(method.Type()), "func"))
			}
		}
	}
}

// spell leaves out the names of parameters, which no caller depends on.
func (a *goAPI) spell(t types.Type) string {
	if f, ok := t.(*types.Signature); ok && f.TypeParams() == nil {
		unnamed := func(tuple *types.Tuple) *types.Tuple {
			var vars []*types.Var
			for v := range tuple.Variables() {
				vars = append(vars, types.NewParam(token.NoPos, nil, "", v.Type()))
			}
			return types.NewTuple(vars...)
		}
		t = types.NewSignatureType(nil, nil, nil, unnamed(f.Params()), unnamed(f.Results()), f.Variadic())
	}
	return types.TypeString(t, a.qualify)
}
