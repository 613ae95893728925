package rewrite

// An Effect is a way in which a program can behave differently after a fix. Its value is a sentence for the user.
type Effect string

const (
	RefusesDots          Effect = `A name that climbs out of its directory with ".." is refused.`
	RefusesLinks         Effect = "A symlink that leads out of its directory is refused, even one that its owner made."
	RefusesAbsoluteLinks Effect = "os.Root refuses an absolute symlink even if it points inside, and follows at most 8 links in one name."
	NeedsReadableFolders Effect = "os.Root needs permission to read each directory on the way, not only to search it."
	RefusesBoundary      Effect = `A name such as "" or "." can no longer remove, rename or replace its own directory.`
	RewordsErrors        Effect = "Errors name a file by its path below the root, as in `openat a/b: ...`."
	OpensRootFirst       Effect = "The root is opened, or made, before the first name is used, so an empty input can leave an empty folder."
	CanBeRaced           Effect = "The path is checked and then used, so a symlink that is swapped in between is followed."
	RefusesAbsoluteNames Effect = "An absolute name is refused."
	RefusesBackslashes   Effect = "An archive entry's name with a backslash is refused."
)
