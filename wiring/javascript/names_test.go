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
