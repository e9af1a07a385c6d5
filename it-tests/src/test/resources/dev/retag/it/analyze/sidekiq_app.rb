# A real Sidekiq process whose keys are all under {t}. It queues one job for itself, which sets {t}:done.
require "redis/namespace"

Sidekiq.configure_server do |config|
  config.redis = {url: "redis://127.0.0.1:#{ENV.fetch("PORT")}", namespace: "{t}"}
  config.on(:startup) { Mark.perform_async }
end

class Mark
  include Sidekiq::Worker

  def perform
    Sidekiq.redis { |redis| redis.set("done", 1) }
  end
end
