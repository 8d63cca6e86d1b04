package io.finerts.agent.adapters;

import io.finerts.agent.record.Plan;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Properties;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.TagFilter;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Runs the plan's classes on the JUnit Platform. */
public final class PlatformMain implements Runnable {
  public PlatformMain() {}

  @Override
  public void run() {
    LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
    for (String name : Plan.values("run")) {
      request.selectors(DiscoverySelectors.selectClass(name));
    }
    if (!Plan.values("tag").isEmpty()) {
      request.filters(TagFilter.includeTags(Plan.values("tag")));
    }
    if (!Plan.values("excluded-tag").isEmpty()) {
      request.filters(TagFilter.excludeTags(Plan.values("excluded-tag")));
    }
    Properties parameters = new Properties();
    try {
      parameters.load(new StringReader(String.join("\n", Plan.values("parameters"))));
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    for (String name : parameters.stringPropertyNames()) {
      request.configurationParameter(name, parameters.getProperty(name));
    }
    LauncherFactory.create().execute(request.build());
  }
}
