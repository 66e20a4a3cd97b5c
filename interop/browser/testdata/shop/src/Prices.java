class Prices {
  @Scheduled(cron = "30 15 0/2 * * *")
  void refresh() {}
}
