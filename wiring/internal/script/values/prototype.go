package values

import "github.com/org/verify-action/internal/syntax"

// prototypeOf gives the one object that stands for a constructor function's prototype and for all that it makes.
func prototypeOf(f *syntax.Func) Value { return Value{Kind: Object, At: f.Body} }

// prototypeThis gives what "this" means in a method of a prototype, or in a function that is named as a constructor.
func (p *Program) prototypeThis(f *syntax.Func) []Value {
	if at := f.Node.Parent; at.Is(syntax.Assign) && at.X.Is(syntax.Attr) && at.X.X.Is(syntax.Attr) && at.X.X.Text == "prototype" {
		return p.Of(at.X.X)
	}
	if f.Name != "" && 'A' <= f.Name[0] && f.Name[0] <= 'Z' {
		return []Value{prototypeOf(f)}
	}
	return nil
}
