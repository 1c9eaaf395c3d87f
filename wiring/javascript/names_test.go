package javascript_test

import (
	"fmt"
	"slices"
	"testing"
)

func TestNamesakeControllersAreSeparateSeams(t *testing.T) {
	const controller = `-- %s.ts --
import { Get, Post, UseGuards } from '@nestjs/common';
import { DoorGuard } from '../door';
@UseGuards(DoorGuard)
export class Shelves {
  @Get() list() { return db.all(); }
  @Post() add(book) { db.save(book); }
}
`
	project := "-- door.ts --\nexport class DoorGuard { canActivate(context) { return context.key === KEY; } }\n"
	for _, file := range []string{"staff/shelves", "readers/shelves", "staff/archive"} {
		project += fmt.Sprintf(controller, file)
	}
	var seams []string
	for _, s := range analyze(t, project).Sites {
		seams = append(seams, s.Seam)
	}
	if want := []string{"readers.shelves.Shelves", "archive.Shelves", "staff.shelves.Shelves"}; !slices.Equal(seams, want) {
		t.Errorf("got %q, want %q", seams, want)
	}
}

func TestAScriptThatAnotherLanguageServesHoldsNoGuard(t *testing.T) {
	const script = `function checkAccess(user) { if (!user.admin) throw new ForbiddenError(); }
export function handle(user) { checkAccess(user); store.save(user); }
`
	for file, sites := range map[string]int{"wiki/static/maths/input/tex.js": 0, "wiki/maths/input/tex.js": 1} {
		if found := analyze(t, "-- "+file+" --\n"+script); len(found.Sites) != sites {
			t.Errorf("%s: got %+v, want %d sites", file, found.Sites, sites)
		}
	}
}
