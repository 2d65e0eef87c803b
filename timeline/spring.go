package timeline

// What a Spring Boot app says in its log. Text: the words that say it.
const (
	SpringBoot            Kind = "spring-boot" // it is one. At is when that was read
	SpringDraining        Kind = "spring-draining"
	SpringDrained         Kind = "spring-drained"
	SpringDrainAborted    Kind = "spring-drain-aborted"
	SpringPhaseTimeout    Kind = "spring-phase-timeout" // Value: the timeout in milliseconds
	SpringExecutorTimeout Kind = "spring-executor-timeout"
)
