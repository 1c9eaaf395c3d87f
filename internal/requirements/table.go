package requirements

import (
	"slices"
	"strings"
)

var (
	// criterionHeaders holds the names of a criterion's column, the surest first.
	criterionHeaders = []map[string]bool{
		phrases(`criterion, kriterium, critère, criterio, критерий, требование, exigence, requisito, 条件, 基準, 标准, 標準, 기준, 조건`),
		phrases(`description, statement, text, condition, behaviour, behavior, expected behaviour, expected behavior, expected result,
			expected outcome, expectation, expected, beschreibung, descripción, descrição, descrizione, описание, 内容, 説明, 描述, 설명, 내용`),
		phrases(`scenario, test, test case, check, item, what, outcome, 項目`),
	}
	idHeaders = phrases(`id, ids, ref, no, nr, key, ac, ac id, req, req id, requirement id, identifier, code, 番号, 编号, 編號, 번호`)
	// sideHeaders name columns about a criterion.
	sideHeaders = phrases(`status, state, done, met, priority, owner, assignee, notes, note, comment, comments, evidence, verification,
		verified by, how to verify, how verified, result, rationale, priorität, statut, estado, статус, 状態, 状态, 備考, 备注`)
)

// tableCriteria gives a criterion for each row. With strict set, a table whose
// headers name neither criteria nor ids is taken for sample data.
func tableCriteria(table *block, strict bool) []Criterion {
	header, rows := table.children[0].children, table.children[1:]
	idColumn := findIDColumn(header, rows)
	columns := stepColumns(header)
	if columns == nil {
		column, named := findTextColumn(header, rows, idColumn)
		if column < 0 || strict && !named && idColumn < 0 {
			return nil
		}
		columns = []int{column}
	}
	var found drafts
	for _, row := range rows {
		first := cell(row, columns[0])
		if first.struck || idColumn >= 0 && cell(row, idColumn).struck {
			continue
		}
		if len(columns) == 1 {
			found.start(first.text(), first.lead, row.line)
		} else {
			found.start(joinSteps(header, row, columns), "", row.line)
		}
		if id := cellID(cell(row, idColumn)); id != "" {
			found[len(found)-1].ID = id
		}
	}
	return found.criteria()
}

func cell(row *block, column int) span {
	if column < 0 || column >= len(row.children) {
		return span{}
	}
	return row.children[column].span
}

// cellID gives the id that is all of a cell. A plain number is none.
func cellID(c span) string {
	if id, rest := cutID(c.text(), c.lead); rest == "" {
		return id
	}
	return ""
}

// findIDColumn prefers a column that is headed as ids, since "P1" under "Priority" is none.
func findIDColumn(header, rows []*block) int {
	found := -1
	for i, h := range header {
		name := headingKey(h.text())
		if sideHeaders[name] || !slices.ContainsFunc(rows, func(row *block) bool { return cellID(cell(row, i)) != "" }) {
			continue
		}
		if idHeaders[name] || name == "" {
			return i
		}
		if found < 0 && (i == 0 || namesCriteria(name) || criterionHeaders[0][name]) {
			found = i
		}
	}
	return found
}

// findTextColumn picks the criterion's column by its header, or else the wordiest.
func findTextColumn(header, rows []*block, idColumn int) (column int, named bool) {
	column = -1
	bestRank, bestSize := 0, 0
	for i, h := range header {
		name, size := headingKey(h.text()), 0
		for _, row := range rows {
			if text := cell(row, i).text(); strings.Trim(text, "0123456789.#") != "" {
				size += len(text)
			}
		}
		if i == idColumn || size == 0 {
			continue
		}
		if rank := headerRank(name); column < 0 || rank > bestRank || rank == bestRank && size > bestSize {
			column, bestRank, bestSize = i, rank, size
		}
	}
	return column, bestRank > 0
}

func headerRank(name string) int {
	switch {
	case strongNames[name]:
		return len(criterionHeaders) + 1
	case namesCriteria(name):
		return len(criterionHeaders)
	case sideHeaders[name]:
		return -1
	}
	for i, names := range criterionHeaders {
		if names[name] {
			return len(criterionHeaders) - i
		}
	}
	return 0
}

// stepColumns gives the columns of a table headed Given, When and Then.
func stepColumns(header []*block) []int {
	var columns []int
	for i, h := range header {
		if wordCount(h.text()) == 1 && isStep(h.text()+" ") {
			columns = append(columns, i)
		}
	}
	if len(columns) < 2 {
		return nil
	}
	return columns
}

func joinSteps(header []*block, row *block, columns []int) string {
	var steps []string
	for _, i := range columns {
		if text := cell(row, i).text(); text != "" {
			steps = append(steps, header[i].text(), text)
		}
	}
	return strings.Join(steps, " ")
}
