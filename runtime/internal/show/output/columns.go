package output

import (
	"fmt"
	"strings"
	"text/tabwriter"
)

// Columns lines rows up, one line each.
func Columns(rows [][]string) []string {
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	flat := strings.NewReplacer("\t", " ", "\n", " ")
	for _, row := range rows {
		for i, cell := range row {
			row[i] = flat.Replace(Text(cell))
		}
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	table.Flush()
	return strings.Split(strings.TrimSuffix(text.String(), "\n"), "\n")
}
