package version

// SoundGo is the oldest release of Go in which no defect of os.Root is known to let a name escape.
// All advice to raise a go line names it.
const SoundGo = "1.26.9"
