package find

import (
	"github.com/cronexpr/cronexpr/internal/syntax"
)

var (
	workflowFile   = syntax.Pattern(`/\.github/workflows/[^/]+$`)
	wranglerFile   = syntax.Pattern(`/wrangler[^/]*$`)
	serverlessFile = syntax.Pattern(`/serverless[^/]*$`)
	vercelFile     = syntax.Pattern(`/vercel\.json$`)
	renovateFile   = syntax.Pattern(`(?i)/\.?renovate[^/]*(/[^/]+)?\.json.?$`)

	secondsFirst = Reading{SecondsFirst: true}
)

// places is the table of places; place.go explains its columns. The first row that
// matches counts. A schedule needs no row to be found: a row adds its system and its
// zone, and lets a value that cannot be resolved be listed.
var places = compile([]*place{
	// Kubernetes. Other projects have a kind CronJob too, in groups with a dot.
	{in: inData, mark: "CronJob", path: "apiVersion=*.*/v* kind=CronJob spec schedule", host: Cluster},
	{in: inData | inHCL, mark: "CronJob", path: "kind=CronJob spec schedule", system: Kubernetes, zone: "timeZone", host: Cluster, check: checkCronJob},
	{in: inData, mark: "CronJob", path: "kind=CronJob spec schedules", system: Kubernetes, zone: "timeZone", host: Cluster, check: misplacedInCronJob},
	{in: inData, mark: "CronJob", path: "kind=CronJob spec jobTemplate schedule", system: Kubernetes, host: Cluster, check: misplacedInCronJob},
	{in: inData, mark: "CronJob", path: "kind=CronJob spec jobTemplate spec schedule", system: Kubernetes, host: Cluster, check: misplacedInCronJob},
	{in: inYAML, mark: "CronJob", path: "kind=CronJob spec", when: isGeneratedSpec, system: Kubernetes, host: Cluster, compose: unknowable},
	{in: inYAML, mark: "/spec/schedule", path: "target.kind=CronJob patch op=add|replace path=/spec/schedule value", system: Kubernetes, host: Cluster, check: checkPatch},
	{in: inHCL | inJSON, mark: "kubernetes_cron_job", path: "kubernetes_cron_job|kubernetes_cron_job_v1 * spec schedule", system: Kubernetes, zone: "timezone", host: Cluster},
	{in: inData, mark: "CronWorkflow", path: "kind=CronWorkflow spec schedule|schedules", system: Kubernetes, zone: "timezone", host: Cluster, check: checkCronWorkflow},

	// Operators.
	{in: inData, mark: "velero.io", path: "apiVersion=velero.io/* spec schedule", host: Cluster},
	{in: inData, mark: "ScheduledBackup", path: "kind=ScheduledBackup spec schedule", host: Cluster, Reading: secondsFirst},
	{in: inData, mark: "keda.sh", path: "type=cron metadata start|end", host: Cluster},

	// Continuous integration.
	{in: inYAML, mark: "schedule", file: workflowFile, path: "on schedule cron", system: GitHub, zone: "timezone", host: Service, check: checkWorkflow},
	{in: inYAML, mark: "schedule", file: workflowFile, path: "on schedule", system: GitHub, host: Service, check: checkWorkflow},
	{in: inYAML, mark: "schedule", named: true, path: "jobs=* on schedule cron", system: GitHub, zone: "timezone", host: Service, check: checkWorkflow},
	{in: inYAML, mark: "cronjob", path: "updates schedule cronjob", host: Service},             // Dependabot
	{in: inYAML, mark: "triggers", path: "triggers schedule cron", host: Service, loose: true}, // CircleCI
	{in: inYAML, mark: "schedules", path: "schedules cron", host: Service, loose: true},        // Azure Pipelines
	{in: inJSON, mark: "crons", path: "crons schedule", file: vercelFile, host: Service},       // Vercel
	// Renovate's schedule is a span of time, in which every minute counts.
	{in: inJSON, mark: "chedule", file: renovateFile, path: "schedule|automergeSchedule", host: Service, loose: true, Reading: Reading{Allowed: "wildcard"}},

	// AWS. Its other services have grammars of their own.
	{in: inData, mark: "AWS::Events::Rule", path: "Type=AWS::Events::Rule Properties ScheduleExpression", system: EventBridge, host: Service, check: checkRule},
	{in: inData, mark: "AWS::Scheduler", path: "Type=AWS::Scheduler::Schedule Properties ScheduleExpression", system: EventBridge, zone: "ScheduleExpressionTimezone", host: Service, check: checkScheduler},
	{in: inData, mark: "AWS::Serverless", path: "Type=Schedule Properties Schedule", system: EventBridge, host: Service, check: checkRule},
	{in: inData, mark: "ScheduleV2", path: "Type=ScheduleV2 Properties ScheduleExpression", system: EventBridge, zone: "ScheduleExpressionTimezone", host: Service, check: checkScheduler},
	{in: inData, mark: "AWS::SSM::MaintenanceWindow", path: "Type=AWS::SSM::MaintenanceWindow Properties Schedule", host: Service, check: checkWindow},
	{in: inHCL | inJSON, mark: "aws_cloudwatch_event_rule", path: "aws_cloudwatch_event_rule * schedule_expression", system: EventBridge, host: Service, check: checkRule},
	{in: inHCL | inJSON, mark: "aws_scheduler_schedule", path: "aws_scheduler_schedule * schedule_expression", system: EventBridge, zone: "schedule_expression_timezone", host: Service, check: checkScheduler},
	{in: inHCL | inJSON, mark: "aws_ssm_maintenance_window", path: "aws_ssm_maintenance_window * schedule", host: Service, check: checkWindow},
	{in: inHCL | inJSON, mark: "aws_autoscaling_schedule", path: "aws_autoscaling_schedule * recurrence", host: Service},
	{in: inData, mark: "provider", file: serverlessFile, path: "events schedule", when: hasOtherProvider, host: Service},
	{in: inData, mark: "schedule", file: serverlessFile, path: "events schedule method=scheduler rate", system: EventBridge, zone: "timezone", host: Service, check: checkScheduler},
	{in: inData, mark: "schedule", file: serverlessFile, path: "events schedule rate", system: EventBridge, host: Service, check: checkRule},
	{in: inData, mark: "schedule", file: serverlessFile, path: "events|eventBridge schedule", system: EventBridge, host: Service, check: checkRule},
	{in: inCode, mark: "Schedule.expression|Schedule.Expression|Schedule_Expression", path: "events.Schedule.expression|awsevents.Schedule.expression() 0", system: EventBridge, host: Service, check: checkRule},
	{in: inCode, mark: "cron(|Cron(", path: "Schedule.cron|ScheduleExpression.cron()", when: hasArgument, host: Service, compose: composeCDKCron},
	{in: inCode, mark: "Schedule.|Schedule_|ScheduleExpression", path: "Schedule.rate|ScheduleExpression.rate()", when: hasArgument, host: Service, compose: composeCDKRate},
	{in: inCode, mark: "CfnSchedule", path: "scheduleExpression|ScheduleExpression|schedule_expression", host: Service, loose: true, check: checkScheduler},
	{in: inJVM, mark: "CfnSchedule", path: "scheduleExpression() 0", host: Service, loose: true, check: checkScheduler},
	{in: inHCL, mark: "schedule_expression", path: "schedule_expression", host: Service, loose: true, check: suspectBareFields},

	// Other clouds.
	{in: inData, mark: "crons", file: wranglerFile, path: "triggers crons", system: Cloudflare, host: Service, check: nameWorker},
	{in: inData, mark: "schedules", file: wranglerFile, path: "workflows schedules", system: Cloudflare, host: Service},
	{in: inHCL | inJSON, mark: "_cron_trigger", path: "cloudflare_workers_cron_trigger * schedules cron", system: Cloudflare, host: Service},
	{in: inHCL | inJSON, mark: "_cron_trigger", path: "cloudflare_workers_cron_trigger|cloudflare_worker_cron_trigger * schedules", system: Cloudflare, host: Service},
	{in: inHCL | inJSON, mark: "google_cloud_scheduler_job", path: "google_cloud_scheduler_job * schedule", host: Service},
	{in: inHCL, mark: "periodic", path: "job * periodic cron|crons", system: Gorhill, zone: "time_zone", host: Service}, // Nomad
	{in: inCSharp, mark: "TimerTrigger", path: "TimerTrigger() 0", host: Service, loose: true, Reading: secondsFirst},
	{in: inJSON, mark: "timerTrigger", path: "type=timerTrigger schedule", host: Service, loose: true, Reading: secondsFirst},

	// Machines.
	{in: inYAML, mark: "cron:", path: "cron|ansible.builtin.cron|ansible.legacy.cron", when: isAnsibleJob, system: Unix, compose: composeAnsible, check: checkAnsible},
	{in: inYAML, mark: "ofelia.job", path: "labels *", loose: true, Reading: secondsFirst},
	{in: inLines, mark: "OnCalendar=", path: "OnCalendar", system: Systemd},

	// Libraries. Quarkus and Micronaut have a @Scheduled too, with grammars of their own.
	{in: inJVM, mark: "quarkus.scheduler", path: "Scheduled() cron", Reading: secondsFirst, check: nameMethod},
	{in: inJVM, mark: "micronaut.scheduling", path: "Scheduled() cron", Reading: secondsFirst, check: nameMethod},
	{in: inJVM, mark: "Scheduled(|Scheduled (", path: "Scheduled() cron", system: Spring, zone: "zone", check: checkScheduled},
	{in: inGo, mark: "robfig/cron", path: "AddFunc|AddJob() 0", system: Robfig, check: checkRobfig},
	{in: inJavaScript, mark: "node-cron", path: "cron.schedule|nodeCron.schedule|cron.createTask() 0", system: NodeCron, zone: "timezone"},
	{in: inJavaScript, mark: "@nestjs/schedule", path: "Cron() 0", Reading: secondsFirst, check: nameMethod},
	{in: inPython, mark: "airflow", path: "schedule|schedule_interval", host: Service, loose: true},
	{in: inPython, mark: "celery", path: "crontab()", host: Service, compose: composeCelery},
	{in: inCSharp, mark: "RecurringJob", path: "AddOrUpdate() *", host: Service, loose: true, Reading: secondsFirst}, // Hangfire
})
