package output

// A Tint is the colour of a line on a [Sheet].
type Tint colour

// The tints.
const (
	Plain   = Tint(plain)
	Strong  = Tint(bold)
	Faint   = Tint(grey)
	Added   = Tint(green)
	Removed = Tint(red)
	Changed = Tint(yellow)
	Unsure  = Tint(cyan)
	Alarm   = Tint(alarm)
)

// DiffTint returns the colour of one line of a unified diff.
func DiffTint(line string) Tint {
	if line == "" {
		return Plain
	}
	return Tint(diffTints[line[0]])
}

// A Sheet is a screen's standard output, for a document that is all that a command prints there.
type Sheet struct{ screen *Screen }

// Sheet returns the screen's sheet.
func (s *Screen) Sheet() Sheet { return Sheet{s} }

// IsTerminal is [Screen.IsTerminal].
func (s Sheet) IsTerminal() bool { return s.screen.IsTerminal() }

// Write is [Screen.Raw].
func (s Sheet) Write(data []byte) (int, error) { return len(data), s.screen.Raw(data) }

// Line writes a line, in colour if the screen has any.
func (s Sheet) Line(tint Tint, text string) { s.screen.dataLine(span{colour(tint), text}) }

// Flush writes the lines that are waiting. A reader that has gone away is no error.
func (s Sheet) Flush() error { return s.screen.Raw(nil) }

// Divert sends all that would go to standard output to standard error, until back is called.
// Call it after [Screen.UseColour].
func (s *Screen) Divert() (back func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.flush(false)
	out, coloured, broken := s.out, s.colours.out, s.broken
	s.out, s.colours.out = s.err, s.colours.err
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.flush(false)
		s.out, s.colours.out, s.broken = out, coloured, broken
	}
}
